Feature: Seats

  Background:
    Given an empty account

  Scenario Outline: Each seat is charged
    When I add <seats> seats
    Then the bill is <bill>

    Examples:
      | seats | bill |
      | 1     | 5    |
      | 2     | 10   |
      | 3     | 15   |
      | 4     | 20   |
      | 5     | 25   |
      | 6     | 30   |

  @billing
  Scenario: An empty account is free
    Then the bill is 0
