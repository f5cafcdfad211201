// Spaces are optional in Myanmar, and NFC fixes the order of its two most frequent marks.
const normalizeText = (text) => text.normalize("NFC").toLowerCase().replace(/[\s\u200b]/g, "");
for (const section of document.querySelectorAll("section")) {
  const sentences = [...section.querySelectorAll("dl")].map((element) => ({
    element,
    text: [...element.querySelectorAll("dd")].map((line) => normalizeText(line.textContent)).join("\n"),
  }));
  section.querySelector("input").addEventListener("input", ({ target }) => {
    const query = normalizeText(target.value);
    for (const { element, text } of sentences) element.hidden = !text.includes(query);
    const matchCount = sentences.filter(({ element }) => !element.hidden).length;
    section.querySelector("output").textContent = `${matchCount} of ${sentences.length} sentences.`;
  });
}
