from behave import given, then, when


@given("an empty account")
def empty(context):
    context.seats = 0


@when("I add {seats:d} seats")
def add(context, seats):
    print("adding", seats, "seats")
    context.seats += seats


@when("I use the coupon {code}")
def coupon(context, code):
    context.rate = {"TENTH": 0.9}[code]


@then("the bill is {bill:d}")
def bill_is(context, bill):
    assert context.seats * 5 == bill, f"expected {bill}, got {context.seats * 5}"
