defmodule RosterTest do
  use ExUnit.Case

  test "a night shift wraps around midnight" do
    assert Roster.hours([{22, 6}]) == 8
  end

  test "assign keeps the earlier members" do
    team = IO.inspect(%{members: ["Ada"]}, label: "team")
    assert {:ok, %{members: ["Bo", "Ada"]}} = Roster.assign(team, "Bo")
  end

  test "assign takes an atom" do
    Roster.assign(%{}, :bo)
  end

  for ward <- ~w(north south east) do
    test "the #{ward} ward has a lead" do
      assert Roster.lead(%{members: []})
    end
  end
end
