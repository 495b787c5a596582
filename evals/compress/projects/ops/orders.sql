select o.id, c.name customer,sum(l.cents) as Total,
  count(*)
FROM orders o
join customers c on c.id=o.customer_id
    LEFT JOIN lines l on l.order_id=o.id
where state = 'open' and o.created_at>'2026-01-01' and c.country in ('NL','BE','DE')
group by 1,c.name
ORDER BY Total desc, name
