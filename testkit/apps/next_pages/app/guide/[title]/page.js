import Article from "../../article";

export default async function Guide({ params }) {
  return <Article title={(await params).title} />;
}
