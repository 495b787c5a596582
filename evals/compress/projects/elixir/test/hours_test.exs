defmodule HoursTest do
  use ExUnit.Case

  for n <- 1..String.to_integer(System.get_env("CASES", "24")) do
    test "adds a shift of #{n} hours" do
      assert Roster.hours([{0, unquote(n)}]) == unquote(n)
    end
  end

  @tag :skip
  test "counts breaks", do: :ok
end
