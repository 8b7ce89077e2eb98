// EC2's wire format: a form in, XML out.

/** `A.1.B=x` becomes `{A: [{B: "x"}]}`. */
export function readForm(body) {
  const request = {};
  for (const [name, value] of new URLSearchParams(body)) {
    const path = name.split(".").map((part) => (/^\d+$/.test(part) ? part - 1 : part));
    let parent = request;
    for (const [index, key] of path.entries()) {
      parent[key] ??= index === path.length - 1 ? value : typeof path[index + 1] === "number" ? [] : {};
      parent = parent[key];
    }
  }
  return request;
}

export function toXml(value) {
  if (Array.isArray(value)) return value.map((item) => toXml({ item })).join("");
  if (typeof value !== "object") return String(value).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return Object.entries(value)
    .filter(([, field]) => field !== undefined)
    .map(([name, field]) => `<${name}>${toXml(field)}</${name}>`)
    .join("");
}

export class Ec2Error extends Error {
  constructor(code, status = 400) {
    super(`The stand-in says ${code} to arn:aws:iam::123456789012:role/private`);
    Object.assign(this, { code, status });
  }
}
