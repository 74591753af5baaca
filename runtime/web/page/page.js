// Show what is typed as tagged words. Text reaches the page only as text, never as markup.
const MOST_WORDS = 5000; // more would make typing slow

const [input, status, words, data] = ["text", "status", "words", "data"].map((id) => {
  return document.getElementById(id);
});

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function chip({ text, pos }) {
  const made = element("span", element("bdi", text), element("small", pos));
  made.className = "word";
  made.dataset.class = pos[0].toLowerCase();
  return made;
}

async function show(nlp) {
  const text = input.value;
  const tokens = await nlp.tag(text);
  if (text !== input.value) return; // a later call shows the later text
  const lines = [];
  let end = 0;
  for (const token of tokens.slice(0, MOST_WORDS)) {
    if (!lines.length || text.slice(end, token.start).includes("\n")) lines.push(element("p"));
    lines.at(-1).append(chip(token));
    end = token.end;
  }
  words.replaceChildren(...lines);
  const count = `${tokens.length} ${tokens.length === 1 ? "word" : "words"}`;
  status.textContent = count + (tokens.length > MOST_WORDS ? `; showing ${MOST_WORDS}` : "");
}

try {
  const { load } = await import("jiexi");
  const nlp = await load("zh.onnx");
  data.append(...nlp.data.map(({ credit, terms }) => element("li", `${credit}: ${terms}`)));
  input.addEventListener("input", () => show(nlp));
  await show(nlp);
} catch (error) {
  status.textContent = `The model did not load: ${error.message}`;
}
