// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";

abstract contract World is Twins {
    address private deployer = msg.sender;
    uint256 private balanceAtBirth = address(this).balance;

    function test_addresses(uint8) public view {
        claim(
            address(this) == 0x7FA9385bE102ac3EAc297483Dd6233D62b3e1496
                && address(target) == 0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f
                && msg.sender == 0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38 && tx.origin == msg.sender
                && deployer == msg.sender && address(vm).code.length == 1
        );
    }

    function test_balances(uint8) public view {
        uint256 rich = type(uint96).max;
        claim(address(this).balance == rich && balanceAtBirth == rich && msg.sender.balance == rich);
    }

    function test_nonces(uint8) public view {
        claim(vm.getNonce(address(this)) == 2 && vm.getNonce(msg.sender) == 2);
    }

    function test_block(uint8) public view {
        claim(
            block.chainid == 31337 && block.number == 1 && block.timestamp == 1 && block.basefee == 0
                && block.coinbase == address(0) && block.prevrandao == 0 && block.gaslimit == 2 ** 30
                && block.blobbasefee == 1 && tx.gasprice == 0
        );
    }

    function test_create2Factory(uint8) public {
        bytes memory code = type(Target).creationCode;
        (, bytes memory out) = address(0x4e59b44847b379578588920cA78FbF26c0B4956C).call(bytes.concat(bytes32(0), code));
        claim(address(bytes20(out)) == vm.computeCreate2Address(0, keccak256(code)));
    }

    function test_onlyTheSameSaltCollides(bytes32 first, bytes32 second) public {
        new Target{salt: first}();
        try new Target{salt: second}() {
            claim(first != second);
        } catch {
            assert(first == second);
        }
    }

    function test_codeOfAnySize(uint8) public {
        bytes memory code = new bytes(50_000);
        (code[0], code[1], code[2], code[3], code[4]) = (0x61, 0x70, 0x00, 0x5f, 0xf3);
        address made;
        assembly {
            made := create(0, add(code, 32), mload(code))
        }
        claim(made.code.length == 0x7000);
    }

    function test_warpAndRoll(uint64 time, uint64 number) public {
        vm.warp(time);
        vm.roll(number);
        claim(
            block.timestamp == time && vm.getBlockTimestamp() == time && block.number == number
                && vm.getBlockNumber() == number
        );
    }

    function test_chainAndPrices(uint64 chain, uint64 fee, uint64 price, address miner, bytes32 random) public {
        vm.chainId(chain);
        vm.fee(fee);
        vm.txGasPrice(price);
        vm.coinbase(miner);
        vm.prevrandao(random);
        claim(
            block.chainid == chain && vm.getChainId() == chain && block.basefee == fee && tx.gasprice == price
                && block.coinbase == miner && block.prevrandao == uint256(random)
        );
    }

    function test_wideChainIdIsRefused(uint64 x) public {
        (bool ok,) = address(vm).call(abi.encodeWithSignature("chainId(uint256)", 2 ** 64 + uint256(x)));
        claim(!ok && block.chainid == 31337);
    }

    function test_blockHashes(bytes32 hash) public {
        vm.roll(300);
        vm.setBlockhash(298, hash);
        claim(blockhash(298) == hash && blockhash(299) == keccak256("299") && blockhash(1) == 0);
    }

    function test_deal(address a, uint256 amount) public {
        vm.deal(a, amount);
        claim(a.balance == amount);
    }

    function test_balanceCannotOverflow(uint64 amount) public {
        vm.deal(ALICE, type(uint256).max);
        (bool ok,) = ALICE.call{value: uint256(amount) + 1}("");
        claim(!ok);
    }

    function test_storeAndLoad(uint32 who, bytes32 slot, bytes32 word, uint256 x) public {
        vm.store(spare(who), slot, word);
        vm.store(address(target), 0, bytes32(x));
        claim(vm.load(spare(who), slot) == word && target.value() == x);
    }

    function test_precompileIsRefused(bytes32 slot) public {
        (bool ok,) = address(vm).call(abi.encodeWithSignature("store(address,bytes32,bytes32)", 1, slot, slot));
        claim(!ok);
    }

    function test_malformedArgumentsAreRefused(uint8) public {
        (bool short,) = address(vm).call(abi.encodeWithSignature("deal(address,uint256)", ALICE));
        (bool long,) = address(vm).call(abi.encodeWithSignature("etch(address,bytes)", ALICE, 64, 2 ** 200));
        (bool empty,) = address(vm).call("");
        claim(!short && !long && !empty);
    }

    function test_etch(uint32 who, uint128 x) public {
        vm.etch(spare(who), address(target).code);
        claim(Target(spare(who)).double(x) == 2 * uint256(x) && spare(who).codehash == address(target).codehash);
    }

    function test_copyStorage(uint256 x) public {
        target.set(x);
        vm.copyStorage(address(target), ALICE);
        claim(vm.load(ALICE, 0) == bytes32(x));
    }

    function test_setNonce(uint32 nonce) public {
        vm.setNonce(ALICE, uint64(nonce) + 1);
        (bool lowered,) = address(vm).call(abi.encodeWithSignature("setNonce(address,uint64)", ALICE, nonce));
        vm.setNonceUnsafe(ALICE, nonce);
        vm.setNonce(address(target), 9);
        vm.resetNonce(address(target));
        claim(!lowered && vm.getNonce(ALICE) == nonce && vm.getNonce(address(target)) == 1);
    }

    function test_snapshots(uint256 x, uint256 y) public {
        target.set(x);
        uint256 id = vm.snapshotState();
        target.set(y);
        vm.warp(99);
        bool wentBack = vm.revertToState(id) && target.value() == x && vm.getBlockTimestamp() == 1;
        target.set(y);
        claim(wentBack && vm.revertToStateAndDelete(id) && target.value() == x && !vm.revertToState(id));
    }

    function test_record(uint256 x) public {
        vm.record();
        target.creator();
        target.set(x);
        vm.stopRecord();
        target.value();
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(target));
        claim(reads.length == 2 && uint256(reads[0]) == 1 && reads[1] == 0 && writes.length == 1 && writes[0] == 0);
    }

    function test_text(uint8) public {
        vm.label(ALICE, "Alice");
        string memory text = string.concat(
            string.concat(vm.toString(uint256(12)), vm.toString(int256(-3)), vm.toString(true)),
            string.concat(vm.toString(bytes(hex"0aff")), vm.getLabel(ALICE), vm.getLabel(address(target)))
        );
        claim(keccak256(bytes(text)) == keccak256("12-3true0x0affAliceunlabeled:0x5615dEB798BB3E4dFa0139dFa1b3D433Cc23b72f"));
    }

    function test_meteringChangesNothing(uint256 x) public {
        vm.pauseGasMetering();
        target.set(x);
        vm.resumeGasMetering();
        claim(target.value() == x);
    }
}

contract WorldTrue is World {}

contract WorldFalse is World {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
