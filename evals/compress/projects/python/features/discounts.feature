Feature: Discounts

  Scenario: A small team pays in full
    Given an empty account
    When I add 3 seats
    Then the bill is 15

  Scenario: A large team gets a tenth off
    Given an empty account
    When I add 20 seats
    Then the bill is 90

  Scenario: A coupon halves the bill
    Given an empty account
    When I use the coupon HALF
    Then the bill is 0

  Scenario: A charity pays nothing
    Given a charity account
    Then the bill is 0
