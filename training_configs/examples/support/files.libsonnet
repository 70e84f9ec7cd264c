{
  [name]: std.strReplace(std.thisFile, 'files.libsonnet', name + '.jsonl')
  for name in ['tickets', 'chats']
}
