import Article from "../article";

export default function About() {
  return <Article title="about" />;
}
