"""Headless Neovim, with the settings of editors/neovim."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import ADULT, CHECKOUT, KILLER


@pytest.fixture
def neovim(root, environment, tmp_path):
    def run(steps):
        script = tmp_path / "steps.lua"
        script.write_text(Path(__file__).with_name("editor.lua").read_text() + steps)
        command = [Path(os.environ["EDITORS"], "nvim"), "--clean", "--headless", "-n", "-l", script]
        settings = {"SETTINGS": str(CHECKOUT / "editors/neovim"), "KILLER": KILLER}
        ran = subprocess.run(command, cwd=root, env=environment | settings, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stderr

    return run


def audit(root, environment):
    assert subprocess.run(["cargo-redden"], cwd=root, env=environment, capture_output=True, check=False).returncode == 2


@pytest.mark.parametrize("line_break, mark", [("\n", ""), ("\r\n", "\ufeff")])
def test_a_hint_shows_at_once_follows_its_line_and_goes_with_the_missing_test(
    root, environment, neovim, line_break, mark
):
    (root / "src/lib.rs").write_bytes((mark + ADULT.replace("\n", line_break)).encode())
    audit(root, environment)
    neovim("""
        open('src/lib.rs')
        wait('the hint', function() return #hints() == 1 end)
        local hint = hints()[1]
        same(hint.severity, vim.diagnostic.severity.HINT)
        same(vim.api.nvim_buf_get_text(0, hint.lnum, hint.col, hint.end_lnum, hint.end_col, {}), { '>' })
        holds(hint.message, 'replace > with >=')
        local related = hint.user_data.lsp.relatedInformation[1]
        same({ related.message, related.location.range.start.line }, { '`ages` reaches it', 5 })
        holds(ask('textDocument/hover', { position = { line = 1, character = 0 } }).contents.value, 'age > 17\\n+    /* 🦀é */ age >= 17')
        same(ask('textDocument/codeLens', {})[1].command.title, '1 mutant: 1 survived')

        vim.api.nvim_buf_set_lines(0, 0, 0, true, { '// Above.', '' })
        wait('the same hint, lower down', function() return hints()[1].user_data.lsp.range.start.line == 3 end)
        same(hints()[1].message, hint.message)
        vim.api.nvim_buf_set_lines(0, 3, 3, true, { '    let _ = age;' })
        wait('a stale hint', function() return hints()[1].message:find('^Stale') ~= nil end)
        same(hints()[1].lnum, 4)
        save()
        same(hints()[1].message:find('^Stale'), nil)

        append(vim.env.KILLER)
        save()
        same(hints(), {})
        same(ask('textDocument/codeLens', {})[1].command.title, '1 mutant: 1 killed')
    """)


def test_an_action_inserts_a_witness_that_kills_the_survivor(root, neovim):
    neovim("""
        open('src/lib.rs')
        save()
        act('witness')
        wait('the new test', function() return vim.fn.bufloaded('tests/witnesses.rs') == 1 end)
        wait_until_idle()
        holds(ask('textDocument/hover', { position = { line = 1, character = 0 } }).contents.value, 'is_adult(17)')
        vim.cmd.buffer('tests/witnesses.rs')
        wait('the server', function() return vim.lsp.get_clients({ bufnr = 0 })[1] ~= nil end)
        save()
        same(hints(), {})
    """)
    assert not (root / "redden.out/witnesses.patch").exists()
    assert "is_adult(17)" in (root / "tests/witnesses.rs").read_text()


def test_actions_judge_again_and_accept_with_a_reason(root, neovim):
    neovim("""
        local said
        vim.lsp.handlers['window/showMessage'] = function(_, shown) said = shown.message end
        vim.ui.input = function(_, answer) answer('Nobody is 17 for long.') end
        open('src/lib.rs')
        save()
        act('Judge again')
        wait('an answer', function() return said ~= nil end)
        same(said, 'The tests kill 0 of 1 mutant.')
        act('Accept')
        wait('no hint', function() return #hints() == 0 end)
    """)
    assert "Nobody is 17 for long." in (root / "redden-accepted.toml").read_text()


def test_a_storm_of_saves_ends_at_the_verdicts_of_the_last_one(neovim):
    neovim("""
        open('src/lib.rs')
        for limit = 4, 28 do
          vim.api.nvim_buf_set_lines(0, 1, 2, true, { '    age > ' .. limit .. (limit % 3 == 0 and ' +' or '') })
          vim.cmd.write()
          vim.wait(limit * 7 % 5 * 40)
        end
        vim.api.nvim_buf_set_lines(0, 1, 2, true, { '    age > 20 && age < 99' })
        save()
        wait('both hints', function()
          local lens = (ask('textDocument/codeLens', {}) or {})[1]
          return lens ~= nil and lens.command.title == '2 mutants: 2 survived' and #hints() > 0
        end)
    """)
