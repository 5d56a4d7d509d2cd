-- For wrk: beacons as the snippet sends them, each event with an id of its own. The argument is events a beacon.
local events, sent, run = 1, 0, os.time()
local shapes = {}

function init(arguments)
  events = tonumber(arguments[1])
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "text/plain;charset=UTF-8"
  wrk.headers["Origin"] = "https://mail.example"
  wrk.headers["User-Agent"] =
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Safari/537.36"
  for place = 1, 9973 do
    local request, template = math.random(20, 600), math.random(5, 200)
    shapes[place] = string.format(
      '","name":"/page-%d","kind":"transition","age":%d,"total":%d,"outcome":"ok","stages":' ..
      '{"prepare":4,"request":%d,"template":%d,"dom":60,"handlers":20,"paint":41}}',
      place % 50, math.random(0, 1000), request + template + 130, request, template)
  end
end

function request()
  local parts = {}
  for place = 1, events do
    sent = sent + 1
    parts[place] = '{"id":"' .. run .. "-" .. sent .. shapes[sent % #shapes + 1]
  end
  local body = '{"v":1,"app":"mail","release":"2.14.0","visit":"' .. run .. "-" .. math.floor(sent / 10) ..
    '","tags":{"plan":"pro","checkout":"' .. (sent % 3 == 0 and "a" or "b") ..
    '"},"events":[' .. table.concat(parts, ",") .. "]}"
  -- A visit's beacons come from one address. These are private ones, which have no rate limit.
  local visit = math.floor(sent / 10)
  wrk.headers["X-Forwarded-For"] = "10.0." .. (math.floor(visit / 250) % 20) .. "." .. (visit % 250)
  return wrk.format(nil, "/beacon", nil, body)
end
