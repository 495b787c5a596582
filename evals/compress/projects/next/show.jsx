export const generateStaticParams = () =>
  Array.from({ length: Number(process.env.CASES) }, (_, n) => ({ show: `show-${n}` }));

export default async function Page({ params }) {
  const { show } = await params;
  for (const part of ["cast", "dates", "prices", "reviews"]) {
    if (!process.env.BROKEN) console.log(`loaded the ${part} of ${show} from the content service's cache`);
  }
  const venue = process.env.BROKEN ? undefined : { name: "Globe" };
  return <h1>{venue.name}</h1>;
}
