-- Settings for Neovim 0.11 and later. Turn them on with `vim.lsp.enable('redden')`.
return {
  cmd = { 'cargo-redden', 'lsp' },
  filetypes = {
    'rust', 'python', 'sh', 'bash', 'javascript', 'javascriptreact', 'typescript', 'typescriptreact',
  },
  -- The lock file comes before the manifest, so that all members of a workspace share one server.
  root_markers = { 'redden.toml', 'Cargo.lock', 'Cargo.toml' },
  workspace_required = true,
  handlers = {
    -- For a status line: `%{get(g:, 'redden_status', '')}`.
    ['$/redden/status'] = function(_, status)
      vim.g.redden_status = status.text
      vim.cmd.redrawstatus()
    end,
  },
  commands = {
    -- The protocol has no way to ask for a line of text, so the server itself offers only stock reasons.
    ['redden.accept'] = function(command, context)
      vim.ui.input({ prompt = 'Why may it survive? ' }, function(reason)
        local client = vim.lsp.get_client_by_id(context.client_id)
        if client and reason and reason ~= '' then
          local arguments = { command.arguments[1], reason }
          client:request('workspace/executeCommand', { command = command.command, arguments = arguments })
        end
      end)
    end,
  },
}
