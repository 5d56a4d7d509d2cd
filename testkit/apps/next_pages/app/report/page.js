import { Suspense } from "react";
import Article from "../article";

export const dynamic = "force-dynamic";

async function Figures() {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  return <Article title="report" />;
}

export default function Report() {
  return <Suspense fallback={<p>Bitte warten</p>}><Figures /></Suspense>;
}
