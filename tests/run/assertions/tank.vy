# pragma version ^0.4.3

level: public(uint256)
filled: public(HashMap[address, uint256])


@external
def fill(amount: uint256):
    assert amount <= 10, "too much"
    self.level += amount
    self.filled[msg.sender] += amount
    assert self.level >= amount, UNREACHABLE


@external
@view
def inspect():
    assert self.level <= 15, UNREACHABLE
