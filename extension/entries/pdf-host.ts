// The script of the offscreen document, which exists only to start the PDF worker.
new Worker("pdf-worker.js");
