# SHIM
from simcards.compiler.frontend.source import Definition as Definition
from simcards.compiler.frontend.source import Loop as Loop
from simcards.compiler.frontend.source import always_returns as always_returns
from simcards.compiler.frontend.source import assigned as assigned
from simcards.compiler.frontend.source import definition as definition
from simcards.compiler.frontend.source import has as has
from simcards.compiler.frontend.source import place_of as place_of
from simcards.compiler.frontend.source import read_after as read_after
