const { loadFixture, mine, time } = require("@nomicfoundation/hardhat-network-helpers");
const { expect } = require("chai");
const { ethers } = require("hardhat");

async function deployed() {
  const [alice, bob] = await ethers.getSigners();
  return { alice, bob, token: await ethers.deployContract("Token", [1000]) };
}

it("transfers, with an event", async () => {
  const { alice, bob, token } = await loadFixture(deployed);
  const sent = token.transfer(bob, 30);
  await expect(sent).to.emit(token, "Transfer").withArgs(alice, bob, 30);
  await expect(sent).to.changeTokenBalances(token, [alice, bob], [-30, 30]);
});

it("reverts, in a fresh fixture", async () => {
  const { alice, bob, token } = await loadFixture(deployed);
  await expect(token.connect(bob).transfer(alice, 1))
    .to.be.revertedWithCustomError(token, "BalanceTooLow")
    .withArgs(0);
  await expect(token.approve(ethers.ZeroAddress, 1)).to.be.revertedWith("no spender");
});

it("moves time", async () => {
  const [height, later] = [await time.latestBlock(), (await time.latest()) + 86400];
  await time.increaseTo(later);
  await mine(10);
  expect([await time.latestBlock(), (await time.latest()) >= later + 9]).to.deep.equal([height + 11, true]);
});
