// An ordinary React Router app that makes no call to Rumline. It fetches in both of the usual ways:
// in a loader, before the address changes, and in an effect, after it.
import React, { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { Link, Outlet, createBrowserRouter, useLoaderData, useParams } from "react-router";
import { RouterProvider } from "react-router/dom";

const fetchOrders = async (owner) => (await fetch(`/api/orders?owner=${owner}`)).json();

function Order({ order }) {
  // Stands for a costly component. By the clock, so that it is as heavy on every machine.
  for (const until = performance.now() + 0.5; performance.now() < until; );
  return <tr><td>{order.number}</td><td>{order.item}</td></tr>;
}

function Orders({ owner, orders }) {
  return (
    <>
      {/* Has Chromium record when it drew this, which the tests take as the truth. */}
      <h1 elementtiming={owner}>Orders of {owner}</h1>
      <table><tbody>{orders.map((order) => <Order key={order.number} order={order} />)}</tbody></table>
    </>
  );
}

function Person() {
  const { name } = useParams();
  return <Orders key={name} owner={name} orders={useLoaderData()} />;
}

function Team() {
  const { name } = useParams();
  const [loaded, setLoaded] = useState();
  useEffect(() => {
    fetchOrders(name).then((orders) => setLoaded({ name, orders }));
  }, [name]);
  return loaded?.name == name ? <Orders key={name} owner={name} orders={loaded.orders} /> : <p>Loading…</p>;
}

function Layout() {
  const paths = ["/people/ada", "/people/grace", "/teams/red", "/teams/blue"];
  return (
    <>
      <nav>{paths.map((path) => <Link key={path} to={path}>{path} </Link>)}</nav>
      <Outlet />
    </>
  );
}

const router = createBrowserRouter([
  {
    path: "/",
    Component: Layout,
    children: [
      { path: "people/:name", Component: Person, loader: ({ params }) => fetchOrders(params.name) },
      { path: "teams/:name", Component: Team },
    ],
  },
]);

createRoot(document.getElementById("root")).render(<RouterProvider router={router} />);
