/** By file name: a source, and the rows of its map. */
export const SAMPLES: Record<string, [source: string, rows: string]> = {
  "a.ts": [
    `export const parse = async <T>(text: string) => {
  const local = 1;
};
@Injectable()
export abstract class Store<T> {
  @Input() name = "";
  onClick = () => {};
  abstract load(): T;
  get size() { return 1; }
}
namespace Dates.Iso { export function now() {} }
export interface Shape { area(): number }
type Id = string;
enum Colour { Red }
export const LIMIT = 5;
const tool = define({ run() {} });`,
    `parse() 1-3
class Store 5-10
  onClick() 7
  load() 8
  size() 9
namespace Dates.Iso 11
  now() 11
interface Shape 12
  area() 12
type Id 13
enum Colour 14
const LIMIT 15
const tool 16
  run() 16`,
  ],
  "a.tsx": [
    `const Row = memo(({ id }: Props) => <li>{id}</li>);
export default function Page() {
  const onSave = () => {};
  return <Row id="1" />;
}`,
    "const Row 1\nPage() 2-5\n  onSave() 3",
  ],
  "a.js": [
    `const fs = require("fs");
exports.run = function () {};
class Queue { #next = () => 1; static async *items() {} }
const api = { get: () => 1 };
export default () => <p />;`,
    "exports.run() 2\nclass Queue 3\n  #next() 3\n  items() 3\nconst api 4\n  get() 4\ndefault() 5",
  ],
  "a.py": [
    `@dataclass
class Café:
    @property
    def size(self):
        return 1

async def main():
    def inner(): pass
`,
    "class Café 1-5\n  size() 3-5\nmain() 7-8\n  inner() 8",
  ],
  "a.go": [
    `package a
type (
  Stack[T any] struct{}
  Reader interface { Read() error }
)
func (s *Stack[T]) Push(v T) {}
func New() {}`,
    "struct Stack 3\ninterface Reader 4\n  Read() 4\nStack.Push() 6\nNew() 7",
  ],
  "a.rs": [
    `#[derive(Debug)]
pub struct Point<T>(T);
impl<T> fmt::Display for Point<T> {
    fn fmt(&self) {}
}
trait Draw { fn draw(&self); }
mod tests { async fn works() {} }
macro_rules! square { () => {} }`,
    "struct Point 2\nimpl fmt::Display for Point<T> 3-5\n  fmt() 4\ntrait Draw 6\n  draw() 6\nmod tests 7\n  works() 7\nmacro square 8",
  ],
  "A.java": [
    `public class A<T> {
  A() {}
  @Override
  public String toString() { return ""; }
  record Pair(int a) {}
}
interface B { void run(); }`,
    "class A 1-6\n  A() 2\n  toString() 3-4\n  record Pair 5\ninterface B 7\n  run() 7",
  ],
  "a.c": [
    `#define MAX(a, b) a
typedef struct { int (*run)(void); } task;
int count(void);
static char **
split(struct text *new) {
  struct stat info;
}`,
    "macro MAX 1\nstruct task 2\ncount() 3\nsplit() 4-7",
  ],
  "a.cpp": [
    `namespace net::http {
template <class T> class Pool {
  ~Pool();
  bool operator==(const Pool&) const { return true; }
};
const Url& Client::url() { Lock lock(mutex); }
}`,
    "namespace net::http 1-7\n  class Pool 2-5\n    ~Pool() 3\n    operator==() 4\n  Client::url() 6",
  ],
  "A.cs": [
    `namespace Shop.Api;
public record Item(int Id);
public class Cart {
  public int Count { get; set; }
  [HttpGet]
  public async Task<int> Total() => 1;
}`,
    "namespace Shop.Api 1\nrecord Item 2\nclass Cart 3-7\n  property Count 4\n  Total() 5-6",
  ],
  "a.rb": [
    `module Shop
  class Cart::Line < Base
    def self.build; end
    def empty? = true
    class << self
      def all; end
    end
  end
end`,
    "module Shop 1-9\n  class Cart::Line 2-8\n    self.build() 3\n    empty?() 4\n    class << self 5-7\n      all() 6",
  ],
  "a.php": [
    `<h1>Hi</h1><?php
namespace App\\Models;
trait Named { public static function name(): string {} }
final class User { function __construct(private int $id) {} }
function helper() {}`,
    "namespace App\\Models 2\ntrait Named 3\n  name() 3\nclass User 4\n  __construct() 4\nhelper() 5",
  ],
  "a.sh": ["build() {\n  make\n}\nfunction clean-up { rm x; }\n", "build() 1-3\nclean-up() 4"],
};
