// What a snapshot says of controls that have no role: their cursors, drag handles and hints.
import { expect, test } from "./harness";

test("icons in a row, icons with a cursor on hover and drag handles get refs", async ({ agent, site }) => {
  const url = site.page(
    "/",
    `<style>
      i { display: inline-block; width: 9px; height: 9px }
      .row, .trash, .card *, .off { cursor: pointer } i.off { cursor: default }
      @media screen { .like:hover, .like::after { cursor: pointer } }
      @media print { .plain:hover { cursor: pointer } }
    </style>
    <div class=row>Letter <i class="icon small trash red"></i></div>
    <div class=card><b>One</b> <b>card</b></div>
    <p><i class=like></i><i class="icon small plain"></i><i class=off></i></p>
    <ul class=row><li>Copy<li>Move</ul>
    <div style="touch-action: none">Handle</div><textarea name=note></textarea>`,
  );
  await agent.call("navigate", { url });
  const [, content] = (await agent.snapshot()).replace(/`e\d+: /g, "`").split("## Main Content\n");
  expect(content.split("\n")).toEqual([
    "`clickable` Letter `clickable [hint:trash red]`",
    '`clickable "One"` `clickable "card"`',
    "`clickable [hint:like]`",
    '- `clickable "Copy"`',
    '- `clickable "Move"`',
    '`draggable "Handle"`',
    "`textbox [hint:note] [multiline]`",
  ]);
});
