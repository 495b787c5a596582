# Prints where Ruby's own parser puts each declaration of the files named on stdin.

require "json"
require "ripper"
require "set"

Node = RubyVM::AbstractSyntaxTree::Node

# The names in `A::B`.
def path_of(node)
  return [node.to_s] if node.is_a?(Symbol)
  return [] unless node.is_a?(Node) && %i[COLON2 COLON3 CONST].include?(node.type)

  node.children.flat_map { |part| path_of(part) }
end

def names(node)
  case node.type
  when :CLASS, :MODULE, :CDECL, :DEFN then path_of(node.children[0])
  when :DEFS then path_of(node.children[1])
  else []
  end
end

def visit(node, scope, comments, ends, found)
  own = names(node)
  unless own.empty?
    start = node.first_lineno
    start -= 1 while comments.include?(start - 1)
    found << [(scope + own).join("."), start, ends.fetch(node.last_lineno, node.last_lineno)]
  end
  # What a block declares belongs to whatever runs it, such as a test.
  return if node.type == :ITER

  node.children.grep(Node).each { |child| visit(child, scope + own, comments, ends, found) }
end

$stdin.each_line(chomp: true) do |path|
  source = File.read(path, encoding: "UTF-8")
  lines = source.lines
  tokens = Ripper.lex(source)
  # A statement ends with its here-document, though the parser ends it where that begins.
  ends = %i[on_heredoc_beg on_heredoc_end].map { |it| tokens.filter_map { |(line, _), kind| line if kind == it } }.transpose.to_h
  comments = tokens.filter_map do |(line, column), kind|
    line if kind.start_with?("on_embdoc") || (kind == :on_comment && lines[line - 1].byteslice(0, column).strip.empty?)
  end
  found = []
  visit(RubyVM::AbstractSyntaxTree.parse(source), [], comments.to_set, ends, found)
  puts JSON.generate([path, found])
rescue SyntaxError
  next
end
