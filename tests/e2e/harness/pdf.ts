// Writes small PDFs.

/** A PDF with a red box on each page, and under it that page's text, if it has any. */
export function makePdf(texts: string[], { isEncrypted = false } = {}): string {
  const pages = texts.flatMap((text, index) => {
    const content = `1 0 0 rg 0 300 612 492 re f 0 g BT /F1 12 Tf 20 200 Td (${text}) Tj ET`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${6 + 2 * index} 0 R/Resources<</Font<</F1 3 0 R>>>>>>`,
      `<</Length ${content.length}>>\nstream\n${content}\nendstream`,
    ];
  });
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Kids[${texts.map((_, index) => `${5 + 2 * index} 0 R`).join(" ")}]/Count ${texts.length}>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    `<</Filter/Standard/V 1/R 2/P -4/O<${"ab".repeat(32)}>/U<${"cd".repeat(32)}>>>`,
    ...pages,
  ];
  let file = "%PDF-1.4\n";
  let table = "0000000000 65535 f \n";
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const encryption = isEncrypted ? "/Encrypt 4 0 R/ID[<01><01>]" : "";
  return `${file}xref\n0 ${size}\n${table}trailer<</Size ${size}/Root 1 0 R${encryption}>>\nstartxref\n${file.length}\n%%EOF`;
}
