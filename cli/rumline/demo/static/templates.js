// Data in, HTML text out. Nothing here touches the page.
const FOLDERS = ["Inbox", "Alerts", "Sent", "Archive"];

const text = (value) => String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

export function folderList(messages, current) {
  return FOLDERS.map((folder) => `
    <button data-folder="${folder}" aria-current="${folder === current}">
      ${folder} <small>${messages.filter((message) => message.folder === folder).length}</small>
    </button>`).join("");
}

export function messageList(title, messages) {
  const rows = messages.map((message) => `
    <button class="row" data-message="${text(message.id)}">
      <b>${text(message.sender)}</b> <time>${text(message.time)}</time>
      <span>${text(message.subject)}</span>
      <small>${text(message.body[0])}</small>
    </button>`);
  return `<h2>${text(title)}</h2>${rows.join("") || hint("No messages.")}`;
}

export function messageView(message) {
  return `
    <article>
      <h2>${text(message.subject)}</h2>
      <div class="sender">
        <span class="initial">${text(message.sender[0])}</span>
        <b>${text(message.sender)}</b> <time>${text(message.time)}</time>
      </div>
      ${message.body.map((paragraph) => `<p>${text(paragraph)}</p>`).join("")}
    </article>`;
}

export function draftForm() {
  return `
    <form id="draft">
      <h2>New message</h2>
      <input name="subject" placeholder="Subject" aria-label="Subject" required>
      <textarea name="body" rows="8" placeholder="It goes to the Sent folder of this tab, and nowhere else." aria-label="Text"></textarea>
      <button name="submit" class="primary">Send</button>
    </form>`;
}

export function hint(words) {
  return `<p class="hint">${text(words)}</p>`;
}
