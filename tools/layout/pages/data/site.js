// Search, tabs and copying. Pages read well without this. Text from a header is only ever set as
// text, never as markup.
"use strict";

const root = new URL(".", document.currentScript.src);
const MOST_RESULTS = 50;

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Search

// 0 for the whole text, 1 for its start, 2 for all the words anywhere in it; else Infinity.
function closeness(text, words) {
  const lower = text.toLowerCase();
  if (!words.every((word) => lower.includes(word))) return Infinity;
  const phrase = words.join("_");
  return lower === phrase ? 0 : lower.startsWith(phrase) ? 1 : 2;
}

// A type's best match: its name or another name of it, or failing those a member.
function match([name, file, header, aliases, members], words) {
  const address = new URL(`types/${file}`, root);
  let best = { rank: closeness(name, words), name, address, note: header };
  const offer = (text, rank, hash) => {
    if (rank < best.rank) best = { rank, name, address, hash, note: `${header} · ${text}` };
  };
  for (const alias of aliases) offer(alias, closeness(alias, words) + 0.5);
  for (const member of members) offer(member, closeness(member, words) + 3, `m.${member}`);
  return best;
}

function find(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return window.searchData
    .map((entry) => match(entry, words))
    .filter((found) => found.rank < Infinity)
    .sort((a, b) => a.rank - b.rank || a.name.length - b.name.length);
}

function resultLink({ name, address, hash, note }, index) {
  address.hash = hash ?? "";
  const attributes = { id: `result-${index}`, role: "option", href: address, tabindex: -1 };
  return element("a", attributes, name, element("small", {}, note));
}

function setUpSearch(box) {
  const input = box.querySelector("input");
  const panel = box.querySelector(".found");
  const list = box.querySelector("#results");
  let chosen = 0;

  function open(isOpen) {
    panel.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  }

  function choose(index) {
    const links = [...list.children];
    input.removeAttribute("aria-activedescendant");
    if (!links.length) return;
    chosen = (index + links.length) % links.length;
    links.forEach((link, i) => link.setAttribute("aria-selected", i === chosen));
    input.setAttribute("aria-activedescendant", links[chosen].id);
    links[chosen].scrollIntoView({ block: "nearest" });
  }

  function update() {
    open(Boolean(window.searchData && input.value.trim() && document.activeElement === input));
    if (panel.hidden) return;
    const found = find(input.value);
    list.replaceChildren(...found.slice(0, MOST_RESULTS).map(resultLink));
    panel.querySelector("p").textContent = found.length
      ? `${box.dataset.matches}: ${found.length}`
      : box.dataset.none;
    choose(0);
  }

  // The data of a large site is only loaded for those who search.
  function load() {
    const script = element("script", { src: new URL("search.js", root) });
    script.addEventListener("load", update);
    document.head.append(script);
  }

  input.addEventListener("focus", load, { once: true });
  input.addEventListener("focus", update);
  input.addEventListener("input", update);
  input.addEventListener("blur", () => open(false));
  panel.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  list.addEventListener("click", () => input.blur());
  input.addEventListener("keydown", (event) => {
    if (panel.hidden || event.isComposing) return;
    if (event.key === "ArrowDown") choose(chosen + 1);
    else if (event.key === "ArrowUp") choose(chosen - 1);
    else if (event.key === "Enter") list.children[chosen]?.click();
    else if (event.key === "Escape") open(false);
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
  box.hidden = false;
}

// Definitions

const COMMENTS = {
  python: "#.*",
  nim: "#.*",
  vb: "'.*",
  hsp: ";.*|//.*",
  ironhsp: ";.*|//.*",
};
const KEYWORDS = `alias align as assert class comptime const def do else end endif enum extern fn
  from func function if impl implementation import imports include interface let module namespace
  object of package packed private proc procedure property pub public record return static struct
  structure type typedef union unit unsafe use uses using var when`.split(/\s+/);

// Colours comments, numbers and the common keywords. The text stays the same.
function colour(code, language) {
  const comment = COMMENTS[language] ?? String.raw`//.*|/\*[^]*?\*/`;
  const token = new RegExp(String.raw`(${comment})|(".*?"|\b\d\w*)|[\w$]+`, "g");
  const text = code.textContent;
  const coloured = document.createDocumentFragment();
  let end = 0;
  for (const { 0: word, 1: isComment, 2: isLiteral, index } of text.matchAll(token)) {
    const isKeyword = KEYWORDS.includes(language === "vb" ? word.toLowerCase() : word);
    const kind = isComment ? "comment" : isLiteral ? "literal" : isKeyword ? "keyword" : null;
    if (!kind) continue;
    coloured.append(text.slice(end, index), element("span", { class: kind }, word));
    end = index + word.length;
  }
  code.replaceChildren(coloured, text.slice(end));
}

function copyButton(code, words) {
  const attributes = { type: "button", class: "copy", "aria-live": "polite" };
  const button = element("button", attributes, words.copy);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = words.copied;
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? words.copied : words.selected;
    }
    setTimeout(() => (button.textContent = words.copy), 2500);
  });
  return button;
}

// Gives the language last chosen, after storing `language` if there is one.
function rememberedLanguage(language) {
  try {
    if (language) localStorage.setItem("drx-layout-language", language);
    return localStorage.getItem("drx-layout-language");
  } catch {
    return null; // the browser's settings forbid storage
  }
}

function makeTab(panel, words) {
  const heading = panel.querySelector("h3");
  const attributes = { type: "button", role: "tab", id: `tab-${panel.id}` };
  const tab = element("button", { ...attributes, "aria-controls": panel.id }, heading.textContent);
  panel.setAttribute("role", "tabpanel");
  panel.setAttribute("aria-labelledby", tab.id);
  heading.replaceWith(copyButton(panel.querySelector("code"), words));
  return tab;
}

function setUpTabs(box) {
  const panels = [...box.children];
  const tabs = panels.map((panel) => makeTab(panel, box.dataset));
  const indexOf = (language) => panels.findIndex((panel) => panel.id === language);

  function show(index) {
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-selected", i === index);
      tab.tabIndex = i === index ? 0 : -1;
      panels[i].hidden = i !== index;
    });
    colour(panels[index].querySelector("code"), panels[index].id);
  }

  function choose(index) {
    show(index);
    tabs[index].focus();
    rememberedLanguage(panels[index].id);
  }

  function followAddress() {
    const index = indexOf(location.hash.slice(1));
    if (index < 0) return;
    show(index);
    box.scrollIntoView();
  }

  tabs.forEach((tab, i) => {
    tab.addEventListener("click", () => choose(i));
    tab.addEventListener("keydown", (event) => {
      const to = { ArrowRight: i + 1, ArrowLeft: i - 1, Home: 0, End: -1 }[event.key];
      if (to === undefined || event.altKey || event.metaKey) return;
      event.preventDefault();
      choose((to + tabs.length) % tabs.length);
    });
  });
  box.prepend(element("div", { role: "tablist", "aria-labelledby": "definitions" }, ...tabs));
  show(Math.max(0, indexOf(rememberedLanguage())));
  followAddress();
  addEventListener("hashchange", followAddress);
}

// Pointing at a field lights it in the table and in every map. A block leads to its line.

function setUpMaps(maps) {
  const lineOf = (event) => event.target.closest("[data-line]")?.dataset.line;
  document.addEventListener("pointerover", (event) => {
    for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const part of document.querySelectorAll(`[data-line="${lineOf(event)}"]`)) {
      part.classList.add("lit");
    }
  });
  maps.addEventListener("click", (event) => {
    const line = document.querySelector(`tr[data-line="${lineOf(event)}"]`);
    if (line?.id) location.hash = line.id;
    else line?.scrollIntoView();
  });
}

document.querySelectorAll(".search").forEach(setUpSearch);
document.querySelectorAll(".definitions").forEach(setUpTabs);
document.querySelectorAll(".maps").forEach(setUpMaps);
