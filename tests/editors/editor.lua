-- What the scripts of test_neovim.py share. They run in the project's folder.
vim.opt.runtimepath:append(vim.env.SETTINGS)
vim.cmd('filetype on')
vim.lsp.enable('redden')

function wait(what, is_so)
  assert(vim.wait(300000, is_so, 20), what .. ': ' .. vim.inspect({ vim.g.redden_status, vim.diagnostic.get() }))
end

function open(file)
  vim.cmd.edit(file)
  wait('the server', function()
    return vim.g.redden_status and vim.lsp.get_clients({ bufnr = 0 })[1] ~= nil
  end)
end

function hints()
  return vim.diagnostic.get(vim.fn.bufnr('src/lib.rs'))
end

function wait_until_idle()
  wait('the end of judging', function()
    return vim.g.redden_status ~= 'judging'
  end)
end

function save()
  vim.g.redden_status = 'judging'
  vim.cmd.write()
  wait_until_idle()
end

function append(text)
  vim.api.nvim_buf_set_lines(0, -1, -1, true, vim.split(text, '\n'))
end

function ask(method, parameters)
  parameters.textDocument = vim.lsp.util.make_text_document_params()
  return vim.lsp.get_clients({ bufnr = 0 })[1]:request_sync(method, parameters, 60000).result
end

-- Picks the code action whose title holds these words, on the line of the first hint.
function act(words)
  vim.api.nvim_win_set_cursor(0, { hints()[1].lnum + 1, 0 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(words, 1, true) ~= nil
    end,
  })
end

function same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. ' is not ' .. vim.inspect(expected))
end

function holds(text, part)
  assert(text:find(part, 1, true), text .. ' lacks ' .. part)
end
