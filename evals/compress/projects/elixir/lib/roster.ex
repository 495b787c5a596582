defmodule Roster do
  def hours(shifts, rate \\ 1), do: shifts |> Enum.map(fn {from, to} -> to - from end) |> Enum.sum()
  def lead(team), do: Map.fetch!(team, :lead)
  def assign(team, name) when is_binary(name), do: {:ok, Map.put(team, :members, [name])}
end
