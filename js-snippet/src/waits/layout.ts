// What an element is to the user: unseen, a placeholder, or something beside the content.

/** How sure it is that the page is showing a placeholder. */
export const enum Placeholder {
  None,
  /** It may as well be there to stay, as an ellipsis or a pulsing dot can. */
  Possible,
  Certain,
}

/** A placeholder says little. */
const MAX_PLACEHOLDER_LENGTH = 100;
const MAX_BAR_PX = 200;
const LANDMARKS = "nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo],[role=menu]";

const saysLittle = (element: Element): boolean => element.textContent.trim().length < MAX_PLACEHOLDER_LENGTH;

export const isHidden = (element: HTMLElement, style: CSSStyleDeclaration, box: DOMRect | false): unknown =>
  style.display == "none" ||
  ((style.opacity == "0" ||
    style.visibility == "hidden" ||
    (box &&
      (box.left >= innerWidth ||
        box.right < 0 ||
        // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
        (!box.height && style.overflowY == "hidden" && element.offsetParent)))) &&
    // What fades or slides in is shown from the start of its animation.
    !element.getAnimations()[0]);

/** The page's main landmark, if the user is looking at it. */
export const findMain = (): Element | undefined =>
  [...document.querySelectorAll("main,[role=main]")].find((main) => main.getClientRects()[0]?.top! < innerHeight / 2);

/** Whether it is part of the frame around the content: by its landmark, or else by its place. */
export const isBeside = (element: Element, box: DOMRect, main?: Element): boolean =>
  element.matches(LANDMARKS) ||
  (main && !main.contains(element)
    ? !element.contains(main)
    : box.height < MAX_BAR_PX
      ? // A bar of links along the top.
        !main && box.top < 20 && box.width > innerWidth * 0.9 && !element.matches("html,body") && isBar(element)
      : // A narrow column at the window's edge.
        box.width < innerWidth / 4 && (box.left < 40 || box.right > innerWidth - 40));

const isBar = (element: Element): boolean =>
  element.localName == "header" || (element.clientHeight < MAX_BAR_PX / 2 && !!element.nextElementSibling?.clientWidth && !!element.querySelectorAll("a")[1]);

/** A dialog, a banner or a toast. */
export const isOverlay = (element: Element, style: CSSStyleDeclaration, viewportShare: number): boolean =>
  (style.position == "fixed" && viewportShare < 0.5) || element.matches("dialog,[role=dialog]");

/** A splash screen: it hides all else and says little. */
export const isCover = (element: Element, style: CSSStyleDeclaration, viewportShare: number): boolean =>
  viewportShare > 0.9 &&
  /fixed|absolute/.test(style.position) &&
  style.opacity == "1" &&
  style.backgroundColor.startsWith("rgb(") &&
  !(+style.zIndex < 0) &&
  saysLittle(element);

export const placeholderElement = (element: Element, spinning: Set<unknown>): Placeholder => {
  if (element.ariaBusy == "true") return Placeholder.Certain;
  const placeholder = element.matches(
    "[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spinner i],[class*=skeleton i]",
  )
    ? Placeholder.Certain
    : spinning.has(element) || element.matches("[role=progressbar],[class*=loading i]:not(img),[class*=loader i]")
      ? Placeholder.Possible
      : Placeholder.None;
  return placeholder && saysLittle(element) && element.getBoundingClientRect().height ? placeholder : Placeholder.None;
};

/** In any language, a short text that ends in an ellipsis may be one. With a word for loading, it is. */
export const placeholderText = (text: string): Placeholder => {
  if (text.length > 40) return Placeholder.None;
  const hasEllipsis = /(…|\.\.\.)$/.test(text);
  const saysLoading = /\b(loading|wait|(ge)?l[aä]d(en|t)|charge|carga|carrega|carica)|загруз|加载|読み込|로딩/i.test(text);
  if ((hasEllipsis && saysLoading) || /^loading$/i.test(text)) return Placeholder.Certain;
  return hasEllipsis || /^loading/i.test(text) ? Placeholder.Possible : Placeholder.None;
};
