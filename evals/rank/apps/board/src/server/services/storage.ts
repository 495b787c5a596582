/** The bucket that holds uploaded attachments. */
const BUCKET = "https://files.example.test";

export async function putObject(name: string, body: Uint8Array): Promise<string> {
  const url = `${BUCKET}/${name}`;
  await fetch(url, { method: "PUT", body });
  return url;
}
