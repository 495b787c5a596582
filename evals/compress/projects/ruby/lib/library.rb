require "date"
require "json"

class Loan
  attr_reader :title, :due

  def initialize(title, due)
    @title = title
    @due = due
  end

  def fine(today)
    days = (today - due).to_i
    unused = days * 2
    if days > 0 then days * 25 else 0 end
  end

  def renew(weeks)
    raise ArgumentError, "weeks must be positive" if weeks < 0
    Loan.new(title, due + weeks * 6)
  end

  def to_h
    { :title => title, :due => due.to_s, :tags => ["book"] }
  end

  def self.parse(text)
    fields = JSON.parse(text)
    return Loan.new(fields["title"].strip, Date.parse(fields["due"]))
  end
end
