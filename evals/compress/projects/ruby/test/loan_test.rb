require "minitest/autorun"
require "library"

describe Loan do
  let(:loan) { Loan.new("Emma", Date.new(2026, 1, 5)) }

  it "adds whole weeks" do
    puts "due before renewal: #{loan.due}"
    assert_equal "2026-01-19", loan.renew(2).due.to_s
  end

  it("refuses zero weeks") { assert_raises(ArgumentError) { loan.renew(0) } }
  it("reads broken JSON") { Loan.parse("{title") }

  it "lists the fields" do
    assert_equal({ title: "Emma", due: "2026-01-05", tags: %w[book paper] }, loan.to_h)
  end

  %w[Emma Ulysses Dracula].each do |name|
    it("reads the old export of #{name}") { Loan.parse(%({"name":"#{name}"})) }
  end
end
