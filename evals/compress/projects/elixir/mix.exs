defmodule Roster.MixProject do
  use Mix.Project
  def project, do: [app: :roster, version: "0.1.0"]
end
