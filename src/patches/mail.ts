import PostalMime from 'postal-mime';
import { hasDiff, type Document } from './patch-text';

const MBOX_SEPARATOR = /^(?=From \S+ +\w{3} \w{3} +\d+ [\d:]+ .*\d{4}.*\r?\n[\w-]+:)/m;
const STARTS_LIKE_MAIL = /^(From \S.*\r?\n)?[\w-]+:.*\r?\n([\w-]+:|[ \t])/;
const ENCODED = /^Content-(Type:\s*multipart\/|Transfer-Encoding:\s*(base64|quoted-printable))/im;

/**
 * The messages of an mbox, or the attachments or decoded body of one message. Nothing for any other file,
 * and nothing for what `git format-patch` writes, which is best used byte for byte.
 */
export async function splitMail({ name, bytes }: Document): Promise<Document[] | undefined> {
  if (!STARTS_LIKE_MAIL.test(bytes.toString('latin1', 0, 4096))) return undefined;
  const text = bytes.toString('latin1');
  const messages = text.startsWith('From ') ? splitMbox(text) : [text];
  if (messages.length > 1) {
    // The mbox's own name must not lend its number or version to every message in it.
    return messages.map((message, index) => ({
      name: `${name}/message ${index + 1}`,
      bytes: Buffer.from(message, 'latin1'),
    }));
  }
  if (!ENCODED.test(headersOf(text))) return undefined;

  const mail = await PostalMime.parse(Buffer.from(text.replace(/^From .*\r?\n/, ''), 'latin1'));
  const documents = mail.attachments.map((attachment, index) => ({
    name: attachment.filename ?? `${name}/attachment ${index + 1}`,
    bytes: Buffer.from(attachment.content as ArrayBuffer),
  }));
  if (mail.text && (documents.length === 0 || hasDiff(mail.text))) {
    documents.push({
      name: `${name}/body`,
      bytes: Buffer.from(`Subject: ${mail.subject ?? ''}\n\n${mail.text}`),
    });
  }
  return documents;
}

/** An attached patch starts like a message itself, so no message ends before its last MIME part does. */
function splitMbox(text: string): string[] {
  const messages: string[] = [];
  for (const piece of text.split(MBOX_SEPARATOR)) {
    const last = messages.at(-1) ?? '';
    const boundary = /\bboundary="?([^"\r\n;]+)/i.exec(headersOf(last))?.[1];
    if (boundary && !last.includes(`--${boundary}--`)) messages[messages.length - 1] += piece;
    else messages.push(piece);
  }
  return messages;
}

function headersOf(message: string): string {
  return message.split(/\r?\n\r?\n/, 1)[0] ?? '';
}
