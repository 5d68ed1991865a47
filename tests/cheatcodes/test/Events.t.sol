// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Target, Twins} from "./Twins.sol";
import {Vm} from "./Vm.sol";

abstract contract Events is Twins {
    function test_data(uint256 id, uint256 amount) public {
        vm.expectEmit();
        emit Target.Moved(address(this), id, skewed(amount));
        target.move(id, amount);
    }

    function test_topic(uint256 id, uint256 amount) public {
        vm.expectEmit(false, true, false, false);
        emit Target.Moved(BOB, skewed(id), 0);
        target.move(id, amount);
    }

    function test_emitter(uint256 id) public {
        vm.expectEmit(skewed(address(target)));
        emit Target.Moved(address(this), id, 1);
        target.move(id, 1);
    }

    function test_signatureAlwaysCounts(uint256 x) public {
        vm.expectEmit(false, false, false, false, address(target));
        emit Target.Noted(x);
        if (twin()) target.move(x, x);
        else target.note([x, x, x]);
    }

    function test_order(uint128 x) public {
        vm.expectEmit();
        emit Target.Noted(uint256(x) + (twin() ? 2 : 0));
        vm.expectEmit();
        emit Target.Noted(uint256(x) + (twin() ? 0 : 2));
        target.note([x, uint256(x) + 1, uint256(x) + 2]);
    }

    function test_onlyTheNextCall(uint256 id) public {
        vm.expectEmit();
        emit Target.Moved(address(this), id, 1);
        if (twin()) target.set(1);
        target.move(id, 1);
    }

    function test_staticCallIsNotTheNext(uint256 id) public {
        vm.expectEmit();
        emit Target.Moved(address(this), id, 1);
        target.value();
        if (!twin()) target.move(id, 1);
    }

    function test_nested(uint256 id) public {
        Target inner = new Target();
        vm.expectEmit(address(twin() ? target : inner));
        emit Target.Moved(address(target), id, 1);
        target.relay(address(inner), abi.encodeCall(Target.move, (id, 1)));
    }

    function test_count(uint256 x) public {
        vm.expectEmit(uint64(twin() ? 3 : 2));
        emit Target.Noted(x);
        target.note([x, ~x, x]);
    }

    function test_countOfZero(uint256 x) public {
        vm.expectEmit(address(target), 0);
        emit Target.Noted(x);
        target.note([~x, twin() ? x : ~x, ~x]);
    }

    function test_anonymous(uint256 x) public {
        vm.expectEmitAnonymous();
        emit Target.Whispered(skewed(x));
        target.whisper(x);
    }

    function test_recordLogs(uint256 id, uint256 amount) public {
        vm.recordLogs();
        target.move(id, amount);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        claim(
            logs.length == 1 && logs[0].emitter == address(target) && logs[0].topics[2] == bytes32(id)
                && abi.decode(logs[0].data, (uint256)) == amount && vm.getRecordedLogs().length == 0
        );
    }
}

contract EventsTrue is Events {}

contract EventsFalse is Events {
    function twin() internal pure override returns (bool) {
        return true;
    }
}
