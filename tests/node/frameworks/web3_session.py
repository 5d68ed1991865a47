"""web3.py deploys a token, transfers, decodes a revert and reads events.

The node's URL is the argument, and the token's ABI and bytecode come as JSON on standard input.
"""

import json
import sys
import unittest

from web3 import Web3
from web3.constants import ADDRESS_ZERO
from web3.exceptions import ContractCustomError, ContractLogicError

check = unittest.TestCase()
web3 = Web3(Web3.HTTPProvider(sys.argv[1]))
alice, bob = list(web3.eth.accounts)[:2]
web3.eth.default_account = alice

factory = web3.eth.contract(**json.load(sys.stdin))
receipt = web3.eth.wait_for_transaction_receipt(factory.constructor(1000).transact())
token = factory(address=receipt["contractAddress"])
news = token.events.Transfer.create_filter(from_block="latest")
token.functions.transfer(bob, 30).transact()
check.assertEqual(token.functions.balanceOf(bob).call(), 30)

with check.assertRaisesRegex(ContractLogicError, "execution reverted: no spender"):
    token.functions.approve(ADDRESS_ZERO, 1).transact()
with check.assertRaisesRegex(ContractCustomError, Web3.keccak(text="BalanceTooLow(uint256)")[:4].hex()):
    token.functions.transfer(alice, 31).call({"from": bob})

check.assertEqual(
    [event["args"]["amount"] for event in token.events.Transfer.get_logs(from_block=0)], [1000, 30]
)
check.assertEqual([event["args"]["to"] for event in news.get_new_entries()], [bob])
