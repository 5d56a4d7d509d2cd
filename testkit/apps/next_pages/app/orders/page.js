"use client";
import { useEffect, useState } from "react";

export default function Orders() {
  const [page, setPage] = useState(1);
  const [orders, setOrders] = useState();
  const [failed, setFailed] = useState(false);
  useEffect(() => {
    fetch(`/api/orders?page=${page}`).then((answer) => answer.json()).then(setOrders, () => setFailed(true));
  }, [page]);
  if (failed) return <p>The orders could not be fetched.</p>;
  return (
    <>
      <h1>Orders</h1>
      {orders ? <ul>{orders.map((order) => <li key={order}>{order}</li>)}</ul> : <p>One moment</p>}
      <button onClick={() => setPage(page + 1)}>Next</button>
    </>
  );
}
