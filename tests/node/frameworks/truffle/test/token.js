const { rejects } = require("node:assert/strict");

const Token = artifacts.require("Token");

// Truffle goes back to a snapshot for each `contract`, so the second finds what the first did.
for (const round of ["first", "second"]) {
  contract(`Token, the ${round} time`, ([alice, bob]) => {
    it("transfers, with an event", async () => {
      const token = await Token.deployed();
      const { logs } = await token.transfer(bob, 30);
      assert.deepEqual([logs[0].event, logs[0].args.from], ["Transfer", alice]);
      assert.equal(await token.balanceOf(bob), 30);
      assert.lengthOf(await token.getPastEvents("Transfer", { fromBlock: 0 }), 2);
    });

    it("reverts, with a reason", async () => {
      const token = await Token.new(1);
      await rejects(token.approve(`0x${"00".repeat(20)}`, 1), { reason: "no spender" });
    });
  });
}
