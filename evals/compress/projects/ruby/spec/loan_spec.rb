require "library"

RSpec.describe Loan do
  let(:loan) { Loan.new("Emma", Date.new(2026, 1, 5)) }

  describe "#renew" do
    it "adds whole weeks" do
      pp(title: loan.title, due: loan.due.to_s)
      expect(loan.renew(2).due.to_s).to eq("2026-01-19")
    end

    it "refuses zero weeks" do
      expect { loan.renew(0) }.to raise_error(ArgumentError)
    end

    it("keeps the title") { expect(loan.renew(1).title).to eq("Emma") }
  end

  describe "#to_h" do
    it "lists the fields" do
      expect(loan.to_h).to eq(title: "Emma", due: "2026-01-05", tags: %w[book paper])
    end
  end

  describe ".parse" do
    it("reads broken JSON") { Loan.parse("{title") }

    %w[Emma Ulysses Dracula Beloved].each do |name|
      it "reads the old export of #{name}" do
        expect(Loan.parse(%({"name":"#{name}","due":"2026-01-05"})).title).to eq(name)
      end
    end
  end
end
