"use client";
import { useActionState } from "react";
import Article from "../article";
import { save } from "./save";

export default function Notes() {
  const [message, action] = useActionState(save, "");
  return (
    <form action={action}>
      <input name="note" /> <button>Save</button>
      <p>{message}</p>
      <Article title="notes" />
    </form>
  );
}
