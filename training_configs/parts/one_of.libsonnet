// The value, or an error that lists the choices.
function(what, value, choices)
  if std.member(choices, value) then value
  else error "%s is '%s', but must be one of: %s" % [what, value, std.join(', ', choices)]
