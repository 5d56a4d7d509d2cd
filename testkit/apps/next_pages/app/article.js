const SENTENCE = "The survey of the northern coast took the whole summer, and its charts are still in use. ";

export default function Article({ title }) {
  return (
    <article>
      <h1>About {title}</h1>
      {["First", "Second", "Third"].map((number) => <p key={number}>{number} part of {title}. {SENTENCE.repeat(4)}</p>)}
      <p>{`So much for ${title}.`}</p>
    </article>
  );
}
