"""Compiles one function by itself, and maps it over arrays of arguments."""

import ctypes
import inspect

import numpy as np
from llvmlite import ir

from simcards.compiler import flow, native
from simcards.compiler.lanes import I64, POINTER, Lanes, Target
from simcards.compiler.memory import Record, Seats
from simcards.compiler.statements import Checks, inline
from simcards.model.fields import layout
from simcards.support.errors import InputError


def compiled(rule, lanes, game=None, known=None, pdep=True):
    """With a `game`, the rule's first argument is a zeroed state of it for four players."""
    target = native.target(lanes)
    target = Target(target.width, target.fast_pdep and pdep)
    module, complaints = ir.Module(), {}
    function = ir.Function(module, ir.FunctionType(I64, [POINTER, POINTER, POINTER, I64]), "mapped")
    (data, cell, state, size), code = function.args, Lanes(function, target)
    inputs = len(inspect.signature(rule).parameters) - bool(game)

    def block(turn):
        places = [
            code.address(data, code.binary("+", code.binary("*", size, row), code.binary("*", turn, code.width)))
            for row in range(inputs + 1)
        ]
        arguments = [code.builder.load(place, typ=code.varying, align=8) for place in places[:-1]]
        if game:
            seats = Seats(4, 4, 4)
            arguments.insert(0, Record(game, state, seats, known=known | {"players": 4, "seats": seats}))
        result = inline(code, Checks(cell, complaints), rule, arguments, {})
        code.builder.store(code.spread(code.integer(result)), places[-1], align=8)

    flow.loop(code, {}, [], lambda turn: code.compare("<", code.binary("*", turn, code.width), size), block)
    code.builder.ret(I64(0))
    library = native.load(str(module), "a test", ("mapped",), lambda: (str(module), None))
    call = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3, ctypes.c_int64)(library.address("mapped"))

    def mapped(*columns):
        count = len(columns[0])
        table = np.pad(np.array([*columns, columns[0]], dtype=np.int64), ((0, 0), (0, -count % 32)), mode="edge")
        complaint, memory = np.zeros(1, np.int64), np.zeros(layout(game).size * 32 if game else 1, np.int64)
        call(table.ctypes.data, complaint.ctypes.data, memory.ctypes.data, table.shape[1])
        if complaint[0]:
            raise InputError(complaints[int(complaint[0])])
        return table[-1, :count]

    mapped.library = library  # which keeps the code loaded
    return mapped
