const shows = [{ title: "Hamlet", seats: 40 }];

export default function Page() {
  const first = shows[0];
  return <h1>{first.title}</h1>;
}
