import Link from "next/link";

const PAGES = ["about", "orders", "report", "notes", "guide/tides", "guide/winds"];

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body style={{ font: "16px/1.4 sans-serif" }}>
        <nav style={{ display: "flex", gap: 16 }}>
          {PAGES.map((page) => <Link key={page} href={`/${page}`} prefetch={false}>{page}</Link>)}
        </nav>
        <main style={{ maxWidth: 900 }}>{children}</main>
      </body>
    </html>
  );
}
