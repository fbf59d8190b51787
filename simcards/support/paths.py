# SHIM
from simcards.support.files import PathLike as PathLike
from simcards.support.files import as_path as as_path
from simcards.support.files import cause_of as cause_of
from simcards.support.files import check_distinct as check_distinct
from simcards.support.files import is_out_of_room as is_out_of_room
from simcards.support.files import is_same_file as is_same_file
from simcards.support.files import is_stream as is_stream
