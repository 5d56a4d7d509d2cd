import { rumline } from "./timing.js";
import { backendQuery, slowNextLayout, slowTemplate } from "./switches.js";
import { draftForm, folderList, hint, messageList, messageView } from "./templates.js";

const element = (id) => document.getElementById(id);
const sent = [];

/** Runs one screen change in named stages. `template` gives HTML for each element that changes. */
async function show(name, timer, template) {
  const url = `data/messages.json?${backendQuery(timer !== rumline.load)}`;
  element("notice").hidden = true;
  timer.stage("prepare");

  let messages;
  try {
    const response = await fetch(url, { cache: "no-store" });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    messages = [...sent, ...(await response.json())];
  } catch (error) {
    timer.stage("request");
    timer.fail();
    element("notice").textContent = `That did not work: ${error.message}.`;
    element("notice").hidden = false;
    announce(name, "failed");
    return false;
  }
  timer.stage("request");

  const parts = template(messages);
  slowTemplate(() => template(messages));
  timer.stage("template");

  for (const [id, html] of Object.entries(parts)) element(id).innerHTML = html;
  slowNextLayout();
  timer.stage("dom");

  attachHandlers();
  timer.stage("handlers");

  timer.end(); // the snippet adds "paint" once the frame is drawn
  announce(name, "drawn");
  return true;
}

const transition = (name, template) => show(name, rumline.start(name), template);

// A program that drives the page can wait for this line, where polling would disturb the timings.
function announce(name, result) {
  requestAnimationFrame(() => setTimeout(() => console.debug(`mail: ${name} ${result}`)));
}

function folderScreen(messages, folder) {
  return {
    folders: folderList(messages, folder),
    list: messageList(folder, messages.filter((message) => message.folder === folder)),
    reader: hint("Open a message, change folder or search. Each click is timed up to the painted frame."),
  };
}

async function openMessage(row) {
  for (const other of element("list").children) other.setAttribute("aria-current", other === row);
  await transition("open-message", (messages) => ({
    reader: messageView(messages.find((message) => message.id === row.dataset.message)),
  }));
  element("reader").scrollIntoView({ block: "nearest" }); // on a phone it lies below the list
}

async function search(event) {
  event.preventDefault();
  const words = event.target.elements.words.value.trim();
  const matches = ({ sender, subject, body }) =>
    [sender, subject, ...body].join(" ").toLowerCase().includes(words.toLowerCase());
  await transition("search", (messages) => ({
    folders: folderList(messages, null),
    list: messageList(words ? `Results for “${words}”` : "All mail", messages.filter(matches)),
  }));
}

async function send(event) {
  event.preventDefault();
  const { subject, body, submit } = event.target.elements;
  submit.disabled = true; // or a double click would send twice
  const message = {
    id: `sent-${Date.now()}`,
    folder: "Sent",
    sender: "You",
    time: "Just now",
    subject: subject.value,
    body: body.value.split("\n"),
  };
  if (await transition("send", (messages) => folderScreen([message, ...messages], "Sent"))) {
    sent.unshift(message);
  }
  submit.disabled = false;
}

function compose() {
  element("reader").innerHTML = draftForm();
  element("draft").onsubmit = send;
  element("draft").elements.subject.focus();
}

function attachHandlers() {
  for (const row of document.querySelectorAll("[data-message]")) row.onclick = () => openMessage(row);
  for (const button of document.querySelectorAll("[data-folder]")) {
    button.onclick = () => transition("open-folder", (messages) => folderScreen(messages, button.dataset.folder));
  }
  element("search").onsubmit = search;
  element("compose").onclick = compose;
}

rumline.load.stage("modules");
show("load", rumline.load, (messages) => folderScreen(messages, "Inbox"));
