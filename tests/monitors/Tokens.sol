// SPDX-License-Identifier: BSD-3-Clause
pragma solidity >=0.8.24;

import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC1155} from "@openzeppelin/contracts/token/ERC1155/ERC1155.sol";
import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";

contract Coin is ERC20("Coin", "COIN") {
    constructor(uint256 supply) { _mint(msg.sender, supply); }
    function burn(uint256 amount) external { _burn(msg.sender, amount); }
}

contract Vault is ERC4626 {
    constructor(IERC20 coin) ERC4626(coin) ERC20("A vault whose name is longer than a word", "VAULT") {}
}

contract Deed is ERC721("Deed", "DEED") {
    constructor() { _mint(msg.sender, 1); _mint(msg.sender, 12345); }
    function burn(uint256 id) external { _burn(id); }
    function _baseURI() internal pure override returns (string memory) { return "deed/"; }
}

contract Goods is ERC1155("goods/{id}") {
    constructor() { _update(address(0), msg.sender, new uint256[](0), new uint256[](0)); _mint(address(1), 7, 100, ""); }
}

// OpenZeppelin's contracts, used as they are meant to be.
contract Tokens {
    using EnumerableSet for EnumerableSet.UintSet;

    EnumerableSet.UintSet members;

    function silentCoin() external {
        Coin coin = new Coin(type(uint256).max);
        require(bytes(coin.name()).length + bytes(coin.symbol()).length + coin.decimals() == 26);
        coin.transfer(address(1), 0);
        coin.transfer(address(1), 2 ** 255);
        coin.transfer(address(this), 5);
        coin.approve(address(this), type(uint256).max);
        coin.transferFrom(address(this), address(2), 10);
        coin.approve(address(this), 10);
        coin.transferFrom(address(this), address(2), 10);
        try coin.transferFrom(address(this), address(2), 1) { revert(); } catch {}
        try coin.transfer(address(2), type(uint256).max) { revert(); } catch {}
        coin.burn(coin.balanceOf(address(this)));
        require(coin.totalSupply() == 2 ** 255 + 20 && coin.allowance(address(this), address(this)) == 0);
    }

    function silentVault() external {
        Coin coin = new Coin(1e24);
        Vault vault = new Vault(coin);
        coin.approve(address(vault), type(uint256).max);
        vault.deposit(1e21, address(this));
        coin.transfer(address(vault), 333e18);
        vault.mint(7e17, address(this));
        vault.withdraw(5e20, address(1), address(this));
        vault.redeem(vault.balanceOf(address(this)), address(1), address(this));
        require(bytes(vault.name()).length > 32);
    }

    function silentOthers() external {
        Deed deed = new Deed();
        deed.approve(address(1), 1);
        deed.safeTransferFrom(address(this), address(2), 1);
        require(bytes(deed.tokenURI(12345)).length == 10);
        deed.burn(12345);
        Goods goods = new Goods();
        goods.safeTransferFrom(address(this), address(1), 7, 0, "");
        require(goods.balanceOfBatch(new address[](2), new uint256[](2)).length == 2);
        for (uint256 i = 0; i < 3; i++) members.add(i);
        for (uint256 i = 0; i < 4; i++) members.remove(i);
    }
}
