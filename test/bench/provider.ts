// A provider that does as little as it can, so that the relay in front of it is what is measured.
import { createServer } from "node:http";
import { onLoopback } from "../support/http.ts";

const head = { id: "chatcmpl-1", created: 1, model: "m" };
const usage = { prompt_tokens: 10, completion_tokens: 20, total_tokens: 30 };
const message = { role: "assistant", content: "Hello there" };
const whole = JSON.stringify({
  ...head,
  object: "chat.completion",
  choices: [{ index: 0, message, finish_reason: "stop" }],
  usage,
});
const event = (rest) => `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...rest })}\n\n`;
const word = event({ choices: [{ index: 0, delta: { content: "word " }, finish_reason: null }] });
const ending = `${event({ choices: [], usage })}data: [DONE]\n\n`;

/** With `slow`, a stream is a word a second for this many seconds. */
const slowSeconds = 30;

const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
  let start = "";
  request.on("data", (chunk) => {
    start ||= chunk.toString("latin1", 0, 200);
  });
  request.on("end", () => {
    if (!start.includes('"stream":true'))
      return response.writeHead(200, { "content-type": "application/json", "content-length": whole.length }).end(whole);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (start.includes('"user":"slow"')) {
      const timer = setInterval(() => response.write(word), 1000);
      setTimeout(() => {
        clearInterval(timer);
        response.end(ending);
      }, slowSeconds * 1000);
      return response.write(word);
    }
    for (let count = 0; count < 20; count++) response.write(word);
    response.end(ending);
  });
});
console.log(`http://127.0.0.1:${await onLoopback(server)}`);
