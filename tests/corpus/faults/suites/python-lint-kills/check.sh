# mypy is told to wrap its lines and to hide its codes. A coroutine that is never awaited is still only a lint, and a
# missing return is still an error.
. "$CORPUS/lib.sh"
need python3 mypy

printf '[mypy]\nstrict = True\npretty = True\nhide_error_codes = True\n' > mypy.ini
put lib.py << 'END'
async def log() -> None: ...
async def save() -> None:
    await log()
def named() -> str:
    name = "a"
    return name
END
put test_lib.py << 'END'
import asyncio, unittest, lib
class T(unittest.TestCase):
    def test_saves(self): asyncio.run(lib.save())
    def test_names(self): self.assertEqual(lib.named(), "a")
END
put redden.toml << 'END'
[[suite]]
language = "python"
files = ["lib.py"]
command = ["python3", "-m", "unittest"]
check = ["mypy", "lib.py"]
END
exits 2 audit --mutators drop-await,body --recheck 0 -F 'await|named'
agree "$(verdict 'await')" survived
agree "$(verdict 'in named')" killed-by-compiler/type
