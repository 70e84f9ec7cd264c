(import 'whole.jsonnet')(baseline=true)
