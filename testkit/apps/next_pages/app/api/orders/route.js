export function GET(request) {
  const page = Number(request.nextUrl.searchParams.get("page"));
  const goods = ["kettles", "toasters", "blenders", "grinders"];
  return Response.json(Array.from({ length: 12 }, (_, row) => `Order ${page * 100 + row} of ${goods[page % 4]}`));
}
