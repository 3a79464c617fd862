/** Mail as real programs write it, and the way from its bytes to what the gateway makes of it. */
import { parseEmail } from "../../src/email/parse.ts";

export const OWN = { address: "team@example.test", authservId: "mx.example.test" };
export const TOKEN = "m_0123456789abcdefgh.0123456789abcdef01234567";

const OUR_ID = "<m_0123456789abcdefgh.brigade@example.test>";
const HEAD = `Delivered-To: team+alice.reviewer@example.test
From: "Dana, D." <dana@example.test>
To: Crew: team@example.test, erik@example.test;
Message-ID: <one@example.test>
Subject: Re: =?iso-8859-1?Q?Bl=E5b=E6r?= =?utf-8?B?8J+Zgg==?=
References: <zero@example.test>
 ${OUR_ID}
In-Reply-To: ${OUR_ID}`;

export const REPLY =
  "Ship it.\n\n> First?\nYes.\n-- \nDana\n\nOn Sat, Jan 2, 2027 at 10:00 AM bob wrote:\n> Ready?\n>\n";
export const HTML =
  '<html><style>p{}</style><h1>Ship &amp; tell&#x1F642;</h1><ol type="I" start="3"><li><a href="https://a.test">it</a>' +
  '<ul><li><img alt="now" src="cid:a"></ul></ol><hr><table><tr><td colspan="2"><pre> x</pre></table><!-- c -->' +
  "<div><blockquote>Ready?<br></blockquote></div></html>";

const PLAIN = `Content-Type: text/plain; charset=utf-8; format=flowed; delsp=yes\n\n${REPLY}`;
const RICH = `Content-Type: text/html; charset="windows-1252"\n\n${HTML}`;
const QUOTED =
  "Content-Type: text/plain; charset=shift_jis\nContent-Transfer-Encoding: quoted-printable\n\n=82=A0 a=\nb";
const FILE = `Content-Type: application/pdf; name="a.pdf"
Content-Disposition: attachment; filename*0*=utf-8''%E2%80%AE..%2F; filename*1="report.pdf"
Content-Transfer-Encoding: base64

JVBERi0xLjQK`;
const INVITATION = "Content-Type: text/calendar; method=REQUEST\n\nBEGIN:VCALENDAR";
const FORWARDED = `Content-Type: message/rfc822\n\nFrom: erik@example.test\nDate: Sat, 2 Jan 2027 10:00 +0000\n${PLAIN}`;

function multipart(kind: string, ...parts: string[]) {
  const boundary = kind.slice(0, 3);
  const body = parts.map((part) => `--${boundary}\n${part}\n`).join("");
  return `Content-Type: multipart/${kind}; boundary="${boundary}"\n\n${body}--${boundary}--\n`;
}

/** None has a word of the gateway's server. */
export const MAILS = [
  PLAIN,
  RICH,
  QUOTED,
  multipart("alternative", PLAIN, RICH),
  multipart("mixed", multipart("related", RICH, FILE), INVITATION, FORWARDED, FILE),
].map((content) => `${HEAD}\n${content}`);

/** A server's report on a mail of ours, which it gives back whole. */
export function report(action: "failed" | "delayed", ourText = "Hello") {
  return `Return-Path: <>\nFrom: MAILER-DAEMON@example.test\nSubject: About your mail\n${multipart(
    "report; report-type=delivery-status",
    "\nThis is the mail system.",
    `Content-Type: message/delivery-status\n\nReporting-MTA: dns; mx\n\nAction: ${action}\nDiagnostic-Code: smtp; 550\n full`,
    `Content-Type: message/rfc822\n\nMessage-ID: ${OUR_ID}\nX-Brigade-Token:\n ${TOKEN}\n\n${ourText}`,
  )}`;
}

/** As an IMAP server hands it over. */
export function fetched(mail: string) {
  const source = Buffer.from(mail.replace(/\r?\n/g, "\r\n"));
  const blankLine = source.indexOf("\r\n\r\n");
  return parseEmail(blankLine === -1 ? source : source.subarray(0, blankLine + 4), source);
}
