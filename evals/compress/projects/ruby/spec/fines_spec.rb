require "library"

RSpec.describe "Fines" do
  let(:loan) { Loan.new("Emma", Date.new(2026, 1, 5)) }

  context "when the loan is overdue" do
    (1..Integer(ENV.fetch("CASES", "24"))).each do |days|
      it("charges for #{days} days after the due date") { expect(loan.fine(loan.due + days)).to eq(days * 25) }
    end
  end

  context "when the loan is on time" do
    it("charges nothing") { expect(loan.fine(loan.due)).to eq(0) }
    it("does not raise an error") { expect { loan.fine(loan.due - 1) }.not_to raise_error }
    it("waives holidays") { skip "needs the calendar" }
  end
end
