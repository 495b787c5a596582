require "minitest/autorun"
require "library"

class FinesTest < Minitest::Test
  (1..Integer(ENV.fetch("CASES", "24"))).each do |days|
    define_method("test_charges_for_#{days}_days") do
      loan = Loan.new("Emma", Date.new(2026, 1, 5))
      assert_equal days * 25, loan.fine(loan.due + days)
    end
  end

  def test_waives_holidays
    skip "needs the calendar"
  end
end
